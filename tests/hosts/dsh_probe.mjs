// A second dsh plugin, through which a scripted model does what a user would, and looks inside the running dsh.

export const name = 'probe'
export const inject = ['tools', 'commands', 'fs', 'sandbox', 'loader']

export function apply(ctx) {
  let answers = []
  const questions = []
  ctx.on('approval/request', (request, next) => {
    questions.push(request.reason)
    return answers.shift() ?? next()
  }, { prepend: true })
  let lastValue
  ctx.on('tools/post-execute', (exec, result, next) => {
    if (exec.name !== 'probe') lastValue = result.value
    return next()
  })

  const actions = {
    answer: (given) => (answers = [...given]),
    questions: () => questions.splice(0),
    value: () => lastValue,
    log: () => ctx.logger.buffer.filter((line) => line.name === 'bearings').map((line) => line.args.join(' ')),
    type: async (line, { agent, signal }) => (await ctx.commands.execute(agent, line, [], signal))?.result ?? 'unknown',
    runner: async (_, { agent }) => {
      const policy = { mode: 'workspace-write', workspaceRoot: agent.session.header.cwd, sessionId: agent.session.id }
      const stock = await Object.getPrototypeOf(ctx.sandbox).confine.call(ctx.sandbox, ['true'], policy)
      return String(stock.argv) === String((await ctx.sandbox.confine(['true'], policy)).argv) ? 'stock' : 'changed'
    },
    wrapped: () => ['writeText', 'editText', 'confine'].filter((key) => Object.hasOwn(ctx.fs, key) || Object.hasOwn(ctx.sandbox, key)),
    unload: async () => {
      await [...ctx.loader.entries()].find((entry) => entry.options.id === 'bearings').fiber.dispose()
      return 'unloaded'
    },
  }
  ctx.tools.register({
    name: 'probe',
    description: 'For tests.',
    parameters: { type: 'object', properties: { action: { type: 'string' }, given: {} } },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    execute: async ({ action, given }, exec) => `<<${JSON.stringify(await actions[action](given, exec))}>>`,
  })
}

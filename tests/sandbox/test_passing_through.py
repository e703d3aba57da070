"""A confined command must behave, for its caller, like the command itself."""

import fcntl
import os
import signal
import subprocess
import termios

import psutil
import pytest
from support.sandboxes import BEARINGS, snapshot

# Counts signals until it is told to end, so that one delivered twice would show.
COUNTER = """
import signal, sys
watched = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGALRM}
signal.pthread_sigmask(signal.SIG_BLOCK, watched)
print("ready", flush=True)
while (number := signal.sigwait(watched)) != signal.SIGALRM:
    print(signal.Signals(number).name, flush=True)
sys.exit(3)
"""


def start(world, *command, **options):
    process = subprocess.Popen(world.argv(*command), **world.options(stdout=subprocess.PIPE, **options))
    assert process.stdout.readline() == "ready\n"
    return process


def test_input_output_and_exit_code(any_users_world):
    data = bytes(range(256)) * 1000
    done = any_users_world.shell("cat; echo complaint >&2; exit 42", input=data, text=False)
    assert (done.stdout, done.stderr, done.returncode) == (data, b"complaint\n", 42)


def test_arguments_stay_as_they_are(world):
    words = ["--help", "--", "-C", "", "a b", "$HOME", "naïve\n"]
    assert world.run("printf", "%s\\0", *words).stdout.split("\0")[:-1] == words


def test_redirected_output_can_be_opened_again(world):
    with (world.outside / "log").open("w") as log:
        assert world.shell("echo hello > /dev/stdout", stdout=log).returncode == 0
    assert (world.outside / "log").read_text() == "hello\n"


def test_commands_that_cannot_run(world):
    (world.app / "plain").write_text("echo no first line\n")
    missing = world.run("no-such-command")
    assert (missing.returncode, missing.stderr) == (127, "bearings run: no-such-command: command not found\n")
    assert world.run("./plain").returncode == 126
    (world.app / "plain").chmod(0o755)
    assert world.run("./plain").stdout == "no first line\n"


def test_signals_reach_the_command_once(world):
    with start(world, world.python, "-c", COUNTER) as process:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
            process.send_signal(number)
            assert process.stdout.readline() == f"{number.name}\n"
        process.send_signal(signal.SIGALRM)
        assert (process.stdout.read(), process.wait()) == ("", 3)


def test_ctrl_c_reaches_the_command_once_and_lets_it_finish(world):
    terminal, device = os.openpty()
    options = {"start_new_session": True, "preexec_fn": lambda: fcntl.ioctl(device, termios.TIOCSCTTY, 0)}
    with start(world, world.python, "-c", COUNTER, stdin=device, **options) as process:
        os.write(terminal, b"\x03")
        assert process.stdout.readline() == "SIGINT\n"
        process.send_signal(signal.SIGALRM)
        assert (process.stdout.read(), process.wait()) == ("", 3)
    os.close(terminal)
    os.close(device)


def test_death_by_a_signal_is_passed_on_and_cleared_up(world):
    with start(world, "sh", "-c", "touch $TMPDIR/file; echo ready; exec sleep 100") as process:
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert snapshot(world.tmp) == {}
    assert world.shell("kill -USR2 $$").returncode == -signal.SIGUSR2


def test_a_signal_during_start_up_is_not_lost(world):
    with subprocess.Popen(world.argv("sleep", "100"), **world.options()) as process:
        while not os.listdir(world.tmp) and process.poll() is None:
            os.sched_yield()
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM


def test_killing_the_wrapper_ends_the_command(world):
    with start(world, "sh", "-c", "echo ready; exec sleep 100") as process:
        process.kill()
        assert process.communicate(timeout=60)[0] == ""


def test_signal_handling_starts_as_the_caller_left_it(world):
    show = ("grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status")
    options = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)}  # As `nohup` does.
    assert world.run(*show, **options).stdout == world.call(*show, **options).stdout


def test_no_process_outlives_the_command(world):
    script = f"setsid sh -c 'trap \"\" TERM; sleep 100; : {world.base}' > /dev/null 2>&1 &"
    done = world.shell(script)
    assert (done.returncode, "still running" in done.stderr) == (0, True)
    commands = (" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"]))
    assert not any(f": {world.base}" in command for command in commands)


def test_children_finish_their_output(world):
    done = world.run("bash", "-c", "exec > >(sleep 1.2; tee log); echo last words")
    assert (done.stdout, done.stderr, (world.app / "log").read_text()) == ("last words\n", "", "last words\n")


def test_output_and_errors_on_one_pipe_stay_in_order(world):
    done = world.shell("for n in $(seq 200); do echo $n; echo $n >&2; done", stderr=subprocess.STDOUT)
    assert done.stdout.split() == [str(number) for number in range(1, 201) for _ in range(2)]


def test_a_reader_that_stops_ends_the_command(world):
    done = world.call("sh", "-c", '"$@" 2>&1 | head -1', "sh", *world.argv("yes"))
    assert done.stdout == "y\n"


def test_an_input_file_is_read_on_from_where_the_command_stopped(world):
    (world.outside / "input").write_text("1\n2\n3\n")
    with (world.outside / "input").open() as lines:
        argv = world.argv("sh", "-c", "read line; echo inside $line")
        assert world.call("sh", "-c", 'read first; "$@"; cat', "sh", *argv, stdin=lines).stdout == "inside 2\n3\n"


def test_nothing_is_left_behind(any_users_world):
    world = any_users_world
    world.repository(world.app)
    before = snapshot(world.app), snapshot(world.lib)
    script = 'ls -A . ../lib; cd "$TMPDIR"; mkdir -p a/b; touch a/b/c; ln -s "$OLDPWD/../outside" a/link; chmod 0 a/b a'
    mode = world.outside.stat().st_mode
    done = world.shell(script)
    assert (done.stdout.split(), done.stderr) == ([".:", ".git", "../lib:"], "")
    assert (snapshot(world.app), snapshot(world.lib), snapshot(world.tmp)) == (*before, {})
    assert world.outside.stat().st_mode == mode


def test_choosing_the_workspace(world):
    script = ("sh", "-c", 'pwd; touch "$0/pinned"', world.lib)
    pinned = world.call(BEARINGS, "run", "--workspace", world.app, "--", *script, cwd=world.outside)
    assert (pinned.stdout, pinned.returncode) == (f"{world.outside}\n", 0)
    for words in (("-C", world.app, "run"), ("run", "-C", world.app)):
        moved = world.call(BEARINGS, *words, *script, cwd=world.outside)
        assert (moved.stdout, moved.returncode) == (f"{world.app}\n", 0)
    lost = world.call("sh", "-c", 'mkdir gone; cd gone; rmdir ../gone; "$0" run true', BEARINGS, cwd=world.app)
    assert (lost.returncode, lost.stderr) == (2, "bearings run: the current directory has been deleted\n")
    assert world.shell("touch ../app/from-lib", cwd=world.lib).returncode == 1


@pytest.mark.parametrize(
    ("arguments", "folder", "message"),
    [
        ((), "app", "no command given"),
        (("--fast", "true"), "app", "--fast is unknown"),
        (("--workspace", "/", "true"), "app", "it is the whole disk"),
        (("true",), "home", "it is the home directory"),
        (("true",), "state", "Bearings' own state"),
    ],
)
@pytest.mark.parametrize("world", ["auto"], indirect=True)
def test_bad_usage(world, arguments, folder, message):
    done = world.call(BEARINGS, "run", *arguments, cwd=world.base / folder)
    assert done.returncode == 2
    assert message in done.stderr

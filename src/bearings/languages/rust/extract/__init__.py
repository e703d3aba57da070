"""From a file to its facts. Each reader extends the last: types, patterns, bodies, macros, symbols, modules, items."""

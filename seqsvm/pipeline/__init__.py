"""From a YAML pipeline to a validated graph of stages.

Start at `load`. Its two functions use the other modules in this order:

- `document` parses YAML, and remembers the file and line of each key.
- `extends` adds the files that a pipeline extends, and its overrides, by the rules in `merge`.
- `defaults` chooses stages for a pipeline that defines no model.
- `stages` validates each stage's settings, `wiring` joins the stages, and `tune` reads the grids.
- `checks` asks whether the graph suits the data. `errors` collects what all these steps find.

`dump` writes a graph back as YAML. `catalogue`, `descriptions` and `schema` say what a pipeline may hold.
"""

"""Works out edits to fields, indexes and ignore files. Nothing here writes."""

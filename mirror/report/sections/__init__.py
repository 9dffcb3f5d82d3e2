"""The sections of the report. Each has a template of its name in `../templates/`."""

"""Reading the text and YAML that users give us."""

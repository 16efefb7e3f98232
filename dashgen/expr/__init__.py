"""PromQL as a tree: its nodes, the passes that simplify it, and its printer. Nothing here knows of the DSL."""

"""In what order: jobs cut into stages, stages run as tasks, and lost work run again."""

"""Shell text as commands, for plugins that read READMEs, scripts and recipes. Nothing is run."""

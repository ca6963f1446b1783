"""Programs that connect a library to the kit. Each is one file that a maintainer may copy."""

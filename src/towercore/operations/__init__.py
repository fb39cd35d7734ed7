"""What a role may ask for. The command line, MCP and the control room are doors to these."""

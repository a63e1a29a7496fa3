"""The MCP server, its prompts and resources."""

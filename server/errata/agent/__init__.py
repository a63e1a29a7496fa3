"""The MCP tools, the hook events, and what is said to the agent."""

"""All that is said to the agent and to the user."""

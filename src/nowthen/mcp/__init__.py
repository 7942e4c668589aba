"""The MCP server: on stdio for `nowthen mcp`, and at /mcp in `nowthen serve`."""

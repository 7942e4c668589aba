"""nowthen behind the interfaces of other frameworks."""

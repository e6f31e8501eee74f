"""Whatever joins stages. A workflow takes typed options, returns a typed result and prints nothing."""

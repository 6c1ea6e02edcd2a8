"""Passes for valid code that FXC or DXC rejects or miscompiles."""

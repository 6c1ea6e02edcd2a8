"""Repairs Slang's SPIR-V where its meaning differs from DXC's."""

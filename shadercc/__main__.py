import sys

from shadercc.cli import run

sys.exit(run())

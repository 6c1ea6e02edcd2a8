import sys

from shadercc.cli import main

sys.exit(main())

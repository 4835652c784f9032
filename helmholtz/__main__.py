import sys

from helmholtz.cli.main import main

sys.exit(main())

import sys

from adaptcore.cli.main import main

sys.exit(main())

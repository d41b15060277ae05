import sys

from warlang.cli import main

sys.exit(main())

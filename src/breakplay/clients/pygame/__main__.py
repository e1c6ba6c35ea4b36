import json
import os

from breakplay.clients.pygame.session import Session

Session(json.loads(os.environ["BREAKPLAY_OPTIONS"])).run()

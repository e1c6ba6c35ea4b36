from .controls import Controls as Controls
from .controls import Inputs as Inputs
from .game import Game as Game
from .game import State as State
from .game import Step as Step

from .controls import Controls as Controls, Inputs as Inputs
from .fault import Fault as Fault, GameFault as GameFault
from .game import Game as Game, State as State, Step as Step
from .recipe import InputLimits as InputLimits, Recipe as Recipe
from .result import Result as Result

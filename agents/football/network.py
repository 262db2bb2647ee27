"""Football's policy network: a trunk reads the position, and one small network scores each legal action."""

import torch
from torch import Tensor, nn

from ...envs.football.features.layouts import ACTION, STATE
from ...envs.football.game import Football
from ..policy.network import Evaluator, Inputs, Network, layer

# A new network leans towards the ball and the goal. Without that, a good opponent never lets it score, and it
# learns to play for 0-0. These are the starting weights of one hidden unit, which then learns like the others.
_INSTINCT = {
    "goal_chance": 2.0,
    "chain_chance": 1.5,
    "has_ball": 2.0,
    "chain_gain": 1.0,
    "ball_gain": 1.0,
    "nearest": 1.0,
    "way_before": 2.0,
    "way_after": -2.0,
    "keeper_leaves": -2.0,
    "offside": -3.0,
    "foul": -3.0,
}


class FootballNetwork(Network):
    """The trunk gives the value, and a context that is added to each action's features before they are scored."""

    architecture = "football-scorer-1"
    negligible = 0.003

    def __init__(self, game: Football, width: int, critics: int) -> None:
        super().__init__(game, width, critics)
        self.trunk = nn.Sequential(
            layer(STATE.size, 4 * width), nn.ReLU(True), layer(4 * width, 2 * width), nn.ReLU(True)
        )
        self.value = layer(2 * width, critics, gain=0.1)
        self.context = layer(2 * width, width, gain=0.5)
        self.option = layer(ACTION.size, width, gain=1)  # its bias is in stored files, but only context's is added
        middle, last = layer(width, width // 2), layer(width // 2, 1, gain=0.05)
        self.scorer = nn.Sequential(nn.ReLU(True), middle, nn.ReLU(True), last)
        with torch.no_grad():  # Unit 0 of each layer passes `_INSTINCT` straight on to the logit.
            self.option.weight[0] = torch.tensor([_INSTINCT.get(name, 0.0) for name in ACTION.names])
            self.context.weight[0] = middle.weight[0] = middle.weight[:, 0] = 0
            middle.weight[0, 0] = last.weight[0, 0] = 1

    def score(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the legal actions' logits [M] and the mover's values [N, critics]."""
        hidden = self.trunk(self.tensor(inputs.state_features))
        if not inputs.legal.rows.shape[0]:  # `len` would fix the batch of an exported graph
            return hidden.new_empty(0), self.value(hidden)
        rows = self.tensor(inputs.legal.rows)
        context = self.context(hidden).index_select(0, rows)
        first = context.addmm_(self.tensor(inputs.action_features), self.option.weight.T)
        return self.scorer(first).squeeze(1), self.value(hidden)

    def for_rollout(self) -> Evaluator:
        """Return a compiled copy of this network, or the network itself if it is on a GPU."""
        from .compiled_network import CompiledNetwork

        return CompiledNetwork(self) if self.device.type == "cpu" else self

"""Hockey's policy network, and its input features in torch, so that an exported graph needs only observations."""

from typing import Any

import torch
from torch import Tensor, nn

from ...envs.core.game import Game
from ...envs.hockey.cards import LOWEST
from ...envs.hockey.features import STATE
from ...envs.hockey.observation import LAYOUT
from ...envs.hockey.rules import IN_FRONT
from ...envs.hockey.state import FULL_DECK, Action
from ..policy.network import Inputs, Network, layer


class HockeyNetwork(Network):
    """Two hidden layers over the state features, which the policy and the value share."""

    architecture = "hockey-mlp-1"

    def __init__(self, game: Game[Any], width: int, critics: int) -> None:
        super().__init__(game, width, critics)
        self.trunk = nn.Sequential(layer(STATE.size, width), nn.ReLU(True), layer(width, width), nn.ReLU(True))
        self.policy = layer(width, len(Action), gain=0.01)
        self.value = layer(width, critics, gain=1)

    def score(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the legal actions' logits [M] and the mover's values [N, critics]."""
        hidden = self.trunk(self.tensor(inputs.state_features))
        legal = self.tensor(inputs.legal.rows * len(Action) + inputs.legal.actions)
        return self.policy(hidden).reshape(-1).gather(0, legal), self.value(hidden)


def state_features(observations: Tensor) -> Tensor:
    """Turn flat observations [N, F] into state features [N, S]. A test holds them equal to the environment's own."""
    seen = {name: observations[:, place] for name, place in LAYOUT.slices.items()}
    quantities = _cards(seen) | _clock(seen)
    low, high, centre, scale = torch.tensor(STATE.scaling)
    raw = torch.cat([quantities[name].float() for name in STATE.fields], dim=1)
    return raw.clamp(low, high).sub(centre).mul(scale)


def _cards(seen: dict[str, Tensor]) -> dict[str, Tensor]:
    """Return the unscaled features of the rinks and the drawn card, from the observations' fields by name."""
    unseen, drawn, theirs = seen["unseen"], seen["drawn"], seen["their_rink"]
    rinks, ranks = torch.cat([theirs, seen["own_rink"]], dim=1), LOWEST + torch.arange(unseen.shape[1])

    def up_to(rank: Tensor) -> Tensor:
        """Return the probability [N, K] that an unseen card is no higher than each `rank` [N, K]."""
        no_higher = (unseen[:, None] * (ranks <= rank[:, :, None])).sum(dim=2)
        return no_higher / unseen.sum(dim=1, keepdim=True).clamp(min=1)

    # A defender is screened while both midfielders in front of it stand. An empty place has rank 0.
    screens = [theirs[:, left] * theirs[:, right] for left, right in IN_FRONT]
    bare = torch.cat([torch.zeros_like(theirs[:, :3]), torch.stack(screens, dim=1)], dim=1) == 0
    return {
        "standing": rinks > 0,
        "safety": torch.where(rinks > 0, up_to(rinks - 1), 1 / 2),
        "may_remove": (theirs > 0) & (theirs <= drawn) & bare,
        "may_shoot": theirs[:, 3:4] * theirs[:, 4:5] == 0,
        "goal_chance": up_to(drawn),
        "drawn": drawn,
        "up_to_eight": up_to(torch.full_like(drawn, 8)),
        "up_to_jack": up_to(torch.full_like(drawn, 11)),
    }


def _clock(seen: dict[str, Tensor]) -> dict[str, Tensor]:
    """Return the unscaled features of the score and the time left, from the observations' fields by name."""
    deck, last = seen["deck_size"], (seen["periods_left"] == 0).float()
    gone, lead = 1 - deck / FULL_DECK, (seen["own_goals"] - seen["their_goals"]).clamp(-4, 4)
    return {
        "deck_gone": gone,
        "deck_size": deck,
        "deck_odd": deck % 2,
        "deck_size_is": deck == torch.arange(8),
        "lead": lead,
        "last_period": last,
        "last_lead": last * lead,
        "late_lead": last * gone * lead,
        "late_leader": last * gone * lead.clamp(-1, 1),
        "late_level": last * gone * (lead == 0),
        "periods_left": seen["periods_left"],
    }

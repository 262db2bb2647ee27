"""A network and an opponent of a user's own."""

from torch import nn


class Net(nn.Module):
    def __init__(self, state_size, action_size, action_count, width):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(state_size, width), nn.Tanh())
        self.policy, self.value = nn.Linear(width, action_count), nn.Linear(width, 1)

    def forward(self, features):
        hidden = self.trunk(features.state)
        return self.policy(hidden)[features.rows, features.actions], self.value(hidden).squeeze(1)


def act(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)

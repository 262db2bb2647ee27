format: 1
to move: player_1
points: 4
ball: c7
score: 1-2
minute: 80
pieces:
  player_0: d1 b3 c3 e3 f3 a4 off e7 g4 d8 e8
  player_1: d11 f9 e10 c9 b9 g8 e6 c6 a8 e5 c7
yellow:
  player_1: 3 9
substitutions: 2 3

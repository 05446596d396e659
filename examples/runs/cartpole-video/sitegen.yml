title: CartPole, with videos
tags: [media]

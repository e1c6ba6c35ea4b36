"""Walk with the arrows and roll with space. The vault has no door. There is one planted fault."""

import random

import pygame

WALK, ROLL, ROLL_MS = 3, 7, 150
WALLS = [pygame.Rect(220, 0, 6, 240)]


class Player:
    def __init__(self):
        self.rect = pygame.Rect(random.randint(60, 70), 110, 14, 14)
        self.rolls_until = 0

    def move(self, right, down):
        speed = ROLL if pygame.time.get_ticks() < self.rolls_until else WALK
        before = self.rect.copy()
        self.rect.move_ip(right * speed, down * speed)
        if self.rect.collidelist(WALLS) >= 0:
            self.rect = before
            if speed == ROLL and down:  # The fault: it glances the wrong way.
                self.rect.move_ip(right * 3 * speed, 0)
        self.rect.clamp_ip(screen.get_rect())


def title():
    screen.fill("black")
    screen.blit(pygame.font.Font(None, 32).render("Press Enter", True, "white"), (95, 105))
    pygame.display.flip()
    while True:
        event = pygame.event.wait()
        if event.type == pygame.QUIT:
            raise SystemExit
        if event.type == pygame.KEYDOWN and event.key == pygame.K_RETURN:
            return


def play():
    player, clock = Player(), pygame.time.Clock()
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            if event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
                player.rolls_until = pygame.time.get_ticks() + ROLL_MS
        keys = pygame.key.get_pressed()
        player.move(
            keys[pygame.K_RIGHT] - keys[pygame.K_LEFT], keys[pygame.K_DOWN] - keys[pygame.K_UP]
        )
        screen.fill("gray12")
        for wall in WALLS:
            pygame.draw.rect(screen, "gray70", wall)
        pygame.draw.circle(screen, "gold", (280, 120), 10)
        pygame.draw.rect(screen, "orange", player.rect)
        pygame.display.flip()
        clock.tick(60)


pygame.init()
screen = pygame.display.set_mode((320, 240))
title()
play()

"""How often the bench's 95% interval holds the true difference, in simulated matches."""

from tests.ghosts.bench.simulated import coverage

if __name__ == "__main__":
    print("| matches | minutes each | the bench's interval | episodes as independent |")
    print("|---|---|---|---|")
    for case in ((1, 1.5), (1, 8), (4, 8), (5, 8), (12, 8)):
        print("| {} | {} | {:.1%} | {:.1%} |".format(*case, *coverage(*case, 4000)))

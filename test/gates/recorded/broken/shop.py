import os


def total(price: int) -> str:
    reveal_type(price)
    return price

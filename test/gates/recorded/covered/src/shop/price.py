def total(price):
    if price < 0:
        raise ValueError(
            "negative",
        )
    return price * 2


def unused():
    return 1

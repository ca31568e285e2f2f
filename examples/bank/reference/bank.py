"""Bank accounts. Amounts are whole cents."""

from __future__ import annotations


class InsufficientFunds(Exception):
    """A withdrawal was more than the balance, by `shortfall`."""

    def __init__(self, shortfall: int) -> None:
        super().__init__(f"{shortfall} short")
        self.shortfall = shortfall


class Account:
    def __init__(self, owner: str) -> None:
        self.owner = owner
        self._changes: list[int] = []

    @property
    def balance(self) -> int:
        return sum(self._changes)

    def history(self) -> list[int]:
        return list(self._changes)

    def deposit(self, amount: int) -> None:
        _require_positive(amount)
        self._changes.append(amount)

    def withdraw(self, amount: int) -> None:
        _require_positive(amount)
        if amount > self.balance:
            raise InsufficientFunds(amount - self.balance)
        self._changes.append(-amount)

    def transfer(self, other: Account, amount: int) -> None:
        self.withdraw(amount)
        other.deposit(amount)


def _require_positive(amount: int) -> None:
    if amount <= 0:
        raise ValueError("an amount must be positive")

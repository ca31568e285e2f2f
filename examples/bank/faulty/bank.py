from bank import InsufficientFunds
from faultmark import alternative, fault


@fault("Account.deposit", "What is the smallest amount that must be refused?")
def accepts_zero(correct, self, amount):
    if amount != 0:
        correct(self, amount)


@fault("Account.withdraw", "Try to withdraw exactly the balance.")
def keeps_last_cent(correct, self, amount):
    if 0 < amount == self.balance:
        raise InsufficientFunds(0)
    correct(self, amount)


@fault("Account.withdraw", "Try to withdraw a negative amount.")
def withdraws_negative(correct, self, amount):
    if amount < 0:
        self.deposit(-amount)
    else:
        correct(self, amount)


@fault("InsufficientFunds.__init__", "Look inside the exception.")
def shortfall_is_negative(correct, self, shortfall):
    correct(self, -shortfall)


@fault("Account.transfer", "Look at both accounts after a transfer has failed.")
def pays_before_checking(correct, self, other, amount):
    other.deposit(amount)
    self.withdraw(amount)


@fault("Account.history", "Change the list that you are given, then look at the account.")
def shares_its_history(correct, self):
    return self._changes


@alternative("Account.deposit", "deposit returns the new balance")
def deposit_returns_balance(correct, self, amount):
    correct(self, amount)
    return self.balance

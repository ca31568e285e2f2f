from bank import Account, InsufficientFunds
from faultmark import raises


def account_with(balance):
    account = Account("Ada")
    account.deposit(balance)
    return account


def test_deposits():
    account = Account("Ada")
    assert (account.owner, account.balance) == ("Ada", 0)
    account.deposit(500)
    account.deposit(250)
    assert account.balance == 750


def test_withdrawals():
    account = account_with(500)
    account.withdraw(200)
    assert account.balance == 300
    account.withdraw(300)
    assert account.balance == 0


def test_overdrafts():
    account = account_with(500)
    with raises(InsufficientFunds) as caught:
        account.withdraw(501)
    assert caught.value.shortfall == 1
    assert account.balance == 500


def test_bad_amounts():
    account = account_with(500)
    for amount in (0, -1):
        with raises(ValueError):
            account.deposit(amount)
        with raises(ValueError):
            account.withdraw(amount)


def test_transfers():
    payer, payee = account_with(500), account_with(100)
    payer.transfer(payee, 200)
    with raises(InsufficientFunds):
        payer.transfer(payee, 301)
    assert (payer.balance, payee.balance) == (300, 300)


def test_history():
    account = account_with(500)
    account.withdraw(200)
    account.history().clear()
    assert account.history() == [500, -200]

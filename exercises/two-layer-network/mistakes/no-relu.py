"""Your hidden layer has negative values, because forward() leaves out the ReLU. Without it, the two
layers act as one."""


def forward(params, X):
    hidden = X @ params["W1"] + params["b1"]
    return hidden, hidden @ params["W2"] + params["b2"]

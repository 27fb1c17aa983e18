"""fastText at its default settings: python -m benchmarks.peer_fasttext TRAIN TEST THREADS MODEL

It trains, saves its model and prints its accuracy.
"""

import sys

import fasttext

if __name__ == "__main__":
    train, test, threads, path = sys.argv[1:]
    model = fasttext.train_supervised(train, thread=int(threads), verbose=0)
    model.save_model(path)
    _, precision_at_1, _ = model.test(test)
    print(precision_at_1)

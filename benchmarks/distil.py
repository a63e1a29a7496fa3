"""`python distil.py MODEL FOLDER` makes a static model. It needs `model2vec[distill]`, and so torch."""

import sys

from model2vec.distill import distill

if __name__ == "__main__":
    distill(sys.argv[1], pca_dims=256).save_pretrained(sys.argv[2])

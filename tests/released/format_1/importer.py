import random
import sys

from noise import SIZE

print(random.Random(sys.argv[1]).gauss(0, SIZE))

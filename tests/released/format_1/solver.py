import random
import sys

seed, instance, shift = int(sys.argv[1]), sys.argv[2], float(sys.argv[3])
print(float(open(instance).read()) * (1 + random.Random(seed + shift).gauss(shift, 0.1)))

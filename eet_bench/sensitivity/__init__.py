"""The Sensitivity layer: is it better, or only better tuned?"""

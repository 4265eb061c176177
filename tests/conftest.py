import os
import time

# The zone in which NiFi's answers were recorded.
os.environ["TZ"] = "UTC"
time.tzset()

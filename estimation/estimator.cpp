#include "estimation/estimator.h"

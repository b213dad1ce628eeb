#include <iostream>

#include "exporter/metrics/catalog.h"

int main() { std::cout << batchsight::MetricsReference(); }

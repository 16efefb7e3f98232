# This hall is liquid-cooled, so 80 °C already means trouble.
extends: base.yaml
alerts:
  GPUTemperatureHigh: {threshold: 80}

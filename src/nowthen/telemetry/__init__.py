"""Tool calls, their health, and alerts. A store's own is `store.telemetry`."""

from nowthen.telemetry.alerts import Alert
from nowthen.telemetry.events import Call, Event
from nowthen.telemetry.health import Health, Hour, ToolHealth
from nowthen.telemetry.recorder import Telemetry

__all__ = ["Alert", "Call", "Event", "Health", "Hour", "Telemetry", "ToolHealth"]

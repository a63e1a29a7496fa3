"""Moving in and out: other tools' formats, and other clients."""

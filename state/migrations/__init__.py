"""From each released format to the present one."""

"""What each generator makes: several independent programs, as kernels of one executable."""

from dataclasses import dataclass

Lines = list[str]

# Starting the compilers costs more than a kernel does.
KERNELS = 12


def indent(lines: Lines) -> Lines:
    return ["  " + line for line in lines]


@dataclass
class Source:
    name: str
    text: str
    # The host compiler's command, without its files.
    compiler: list[str]
    # Quern's own.
    options: list[str]

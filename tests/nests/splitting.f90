! What must stay sequential is split off, so that the rest runs in parallel.
! RUN: %verdicts
! RUN: %compare
! RUN: %sized
program splitting
  integer :: sizes(5) = [0, 1, 2, 4, 1001], seeds(64) = 7
  call random_seed(put=seeds)
  do i = 1, size(sizes)
    call loops(sizes(i))
  end do
end

subroutine loops(n)
  real(8) :: a(0:2*n + 1), b(0:2*n + 1), c(0:n, 0:4), x, y, heavy
  integer :: state, hits
  call fill(a, size(a))
  call fill(b, size(b))
  call fill(c, size(c))

  state = 1
  ! CHECK: :[[@LINE+4]]: split
  ! CHECK-NEXT: 'x' becomes an array, with an element for each (i)
  ! CHECK-NEXT: phase 1: line [[@LINE+3]], line [[@LINE+4]] keeps its order, on one thread
  ! CHECK-NEXT: phase 2: tiles of (i) at line [[@LINE+4]]
  do i = 1, n
    state = mod(state*75, 65537)
    x = state/65537d0
    a(i) = heavy(x)
  end do
  call show(a, size(a))

  hits = 0
  ! CHECK: :[[@LINE+2]]: split: line [[@LINE+3]] draws random numbers
  ! CHECK: 'hits' is a reduction
  do i = 1, n
    call random_number(x)
    y = rand()
    if (heavy(x) > y) hits = hits + 1
  end do
  call random_number(x)
  print *, state, hits, x

  ! The second statement needs only what the first has written.
  ! CHECK: :[[@LINE+1]]: split
  do i = 1, n
    a(i) = heavy(b(i + n))
    b(i) = heavy(a(i - 1))
  end do
  call show(b, size(b))

  ! No loop of the first kind lines up with one of the second, but twice it does.
  ! CHECK: :[[@LINE+2]]: pipelined
  ! CHECK: 2*i
  do k = 1, 4 + min(n, 9)
    do i = 1, n
      c(i, 1) = c(i, 1)/2 + a(2*i)
    end do
    do i = 1, n
      a(2*i) = c(i, 1)/4
    end do
    do j = 1, 2*n
      a(j) = a(j)/2 + k
    end do
  end do
  call show(a, size(a))

  ! How many numbers are drawn depends on the heavy part.
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, n
    call random_number(x)
    y = heavy(x)
    if (y > 0.5d0) call random_number(a(i))
  end do
  call show(a, size(a))

  ! Each statement needs the other.
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, n
    a(i) = heavy(b(i - 1))
    b(i) = heavy(a(i))
  end do
  call show(b, size(b))
end

real(8) function heavy(x)
  real(8) :: x
  heavy = x
  do k = 1, 40
    heavy = abs(1 - 1.9d0*heavy*heavy)
  end do
end

include "Inputs/arrays.f90"

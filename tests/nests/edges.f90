! Nests at the edges of Fortran: labels, shared storage and host association.
! RUN: %compare
! RUN: %compare -O0 -fcheck=bounds
include "Inputs/arrays.f90"

subroutine halve(n, to, from)
  real(8) :: to(n + 1), from(n + 1)
  do i = 1, n
    to(i) = (from(i) + from(i + 1))/2
  end do
end

! The last statement of a chain ends the loop around it.
subroutine terminal(n, u, v)
  real(8) :: u(n + 1), v(n + 1)
  do 10 k = 1, 3
    print *, k
    call halve(n, v, u)
10 call halve(n, u, v)
  do 20 k = 1, 3
    print *, k
    v(1:n) = u(2:n + 1)/2
20 u(1:n) = u(1:n) + v(1:n)
  do 40 k = 1, 3
    print *, k
    do 30 i = 1, n
30  v(i) = u(i + 1)/2
    do 40 i = 1, n
40 u(i) = u(i) + v(i)
  do 50 k = 1, 3
    print *, k
    call halve(n, v, u)
50 if (k > 1) call halve(n, u, v)
end

subroutine jumps(n, u, v)
  real(8) :: u(n + 1), v(n + 1)
  k = 0
10 call halve(n, v, u); call halve(n, u, v); k = k + 1
  if (k < 3) goto 10
  if (n > 20) goto 20
  call halve(n, v, u)
20 call halve(n, u, v)
  where (u > 0.2) v = u/2
  u(2:n) = u(1:n - 1) + v(2:n)
  if (n > 30) v = v + u
  forall (i=1:n) u(i) = u(i + 1)*v(i)
end

! A swapped subscript has a second name.
subroutine equivalent(n, a)
  real(8) :: a(n + 1, 2)
  integer :: old, new, same
  equivalence (old, same)
  old = 1
  new = 2
  do it = 1, 5
    do i = 1, n
      a(i, new) = (a(i, old) + a(i + 1, old))/2 + same
    end do
    old = new
    new = 3 - old
  end do
end

subroutine hosted(n, a)
  real(8) :: a(n + 1, 2)
  integer :: old, new
  old = 1
  new = 2
  do it = 1, 5
    do i = 1, n
      a(i, new) = (a(i, old) + a(i + 1, old))/2 + weight()
    end do
    old = new
    new = 3 - old
  end do
contains
  real function weight()
    weight = old
  end function
end

! The indices and the scalars are in COMMON, and a callee reads them there.
subroutine blocks(n, a, b, c)
  real(8) :: a(n, n), b(n, n), c(n, n), s, x
  common /work/ s, x, i, j, k
  do j = 1, n
    do k = 1, n
      s = b(k, j)
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k)*s
      end do
    end do
  end do
  do i = 2, n
    x = 0
    do j = 2, n
      call point(n, a)
    end do
  end do
  x = 0; s = 0; i = 0; j = 0; k = 0
end

subroutine point(n, a)
  real(8) :: a(n, n), s, x
  common /work/ s, x, i, j, k
  x = x/2 + a(i - 1, j)
  a(i, j) = (x + a(i, j - 1))/4
end

subroutine statement_function(n, a)
  real(8) :: a(n, n), x, mean, y
  mean(y) = (y + x + a(i, j))/3
  do i = 1, n
    x = 0
    do j = 1, n
      x = mean(0.5d0)
      a(i, j) = x
    end do
  end do
end

program edges
  real(8) :: a(5000), b(5000), c(5000)
  do n = 1, 70, 17
    call fill(a, 5000); b = a/2; c = a/3
    call terminal(n, a, b); call show(a, 5000)
    call jumps(n, a, b); call show(a, 5000)
    call equivalent(n, a); call show(a, 5000)
    call hosted(n, a); call show(a, 5000)
    call blocks(n, a, b, c); call show(a, 5000); call show(c, 5000)
    call statement_function(n, a); call show(a, 5000)
  end do
end

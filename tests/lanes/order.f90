! Lanes keep each iteration's own order, and read nothing that it would not.
! RUN: %compare -march=native
program order
  integer, parameter :: n = 4000
  real(8) :: a(n), b(n), s(2), x, y, t, table(12)
  real(8), parameter :: square(2, 2) = reshape([1, 2, 3, 4], [2, 2])
  real(8) :: corner
  integer :: ix(n), d(2)
  a = [(sin(i*1.7d0), i=1, n)]
  ix = [(merge(i, -2000000000, mod(i, 3) == 0), i=1, n)]

  ! A packed branch uses what a call of the library has just set.
  do k = 1, 3
    t = a(k)
    do i = 1, n
      x = a(i)
      y = 0
      if (a(i) > 0) then
        x = exp(t)
        y = sqrt(x*a(i) + 1)/(x + 3)/(a(i) + 2) + sqrt(x + a(i))/(x + 7)
        do j = 1, 20
          y = y + sqrt(y + x)/(y + 2)
        end do
      end if
      b(i) = x + y
    end do
    print *, b(1:4)
  end do

  ! One iteration reads back a shared element.
  s = 0
  do i = 1, n
    y = abs(a(i))
    if (i == 7) then
      s(1) = y*3
      t = s(1)
      y = sqrt(t*t + y*y)/(y + 3)/(y + 2) + sqrt(y + 4)/(y + 7)
    end if
    b(i) = y
  end do
  print *, b(7)

  do i = 1, n
    b(i) = merge(a(ix(i)), 0d0, ix(i) > 0)
  end do
  print *, b(1:6)

  d = [3, 4]
  table = a(1:12)
  do i = 1, n
    call fold(table, d, b(i), i)
  end do
  print *, b(100)

  do i = 1, n
    b(i) = corner(square, i)
  end do
  print *, b(7)
end

subroutine fold(a, d, x, j)
  integer :: d(2)
  real(8) :: a(d(2), d(1)), x
  x = j
  do k = 1, d(1)
    x = x/2 + a(2, k)
  end do
end

function corner(v, j)
  real(8) :: corner, v(4)
  corner = v(1)*j + v(3)
end

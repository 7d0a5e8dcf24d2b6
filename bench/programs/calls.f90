! Coupled chemistry columns. Every loop is a recurrence, so only the calls can overlap.
subroutine integrate(n, rate, y)
  implicit none
  integer :: n, i
  real(8) :: rate, y(n)
  do i = 2, n
    y(i) = (y(i) + y(i - 1))/2 + rate*sin(y(i - 1))
  end do
end subroutine

subroutine equilibrate(n, y, iterations)
  implicit none
  integer :: n, i, iterations
  real(8) :: y(n), root, change
  root = 1
  do i = 1, n
    change = 1
    do while (abs(change) > 1d-10)
      change = (root**3 + root - y(i))/(3*root**2 + 1)
      root = root - change
      iterations = iterations + 1
    end do
    y(i) = y(i) + 1d-3*root
  end do
end subroutine

program calls
  implicit none
  integer, parameter :: n = 20000
  real(8) :: ozone(n), methane(n), vapour(n), dust(n), salt(n), soot(n), total
  integer :: i, step, wet, dry
  do i = 1, n
    ozone(i) = 1 + mod(i, 7)
    methane(i) = 2 + mod(i, 5)
    vapour(i) = 3 + mod(i, 3)
  end do
  dust = ozone/2
  salt = methane/3
  soot = vapour/4
  wet = 0
  dry = 0
  total = 0
  do step = 1, 600
    call integrate(n, 0.01d0, ozone)
    call integrate(n, 0.02d0, methane)
    if (ozone(n) > methane(n)) then
      call equilibrate(n, vapour, wet)
    else
      call integrate(n, 0.03d0, vapour)
    end if
    if (mod(step, 3) /= 0) call equilibrate(n, dust, dry)
    call integrate(n, 0.01d0, salt)
    call integrate(n, 0.04d0, soot)
    total = total + ozone(n) + methane(n) + vapour(n) + dust(n) + salt(n) + soot(n)
  end do
  print *, total, wet, dry
end program
